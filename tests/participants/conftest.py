from tests.run.conftest import _short_waits_and_no_real_key, hosted, provider, study  # noqa: F401
