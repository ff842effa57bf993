"""The live arena. `routes` runs in the server and only passes requests on. The rest runs in `process`."""
