// Every word on the page comes from the study's voting_words.toml. The server defines WORDS and DIRECTION.
const LANGUAGE = (() => {
  try {
    return Intl.getCanonicalLocales(WORDS["page.language"])[0];
  } catch {
    return "en";
  }
})();

function words(key, values = {}) {
  const entry = WORDS[key];
  const text = typeof entry === "string" ? entry : (entry[new Intl.PluralRules(LANGUAGE).select(values.count)] ?? entry.other);
  // Digits stay Western, as they are on the keys and in the scores.
  const shown = (value) => (typeof value === "number" ? value.toLocaleString(LANGUAGE, { numberingSystem: "latn" }) : value);
  return text.replace(/\{(\w+)\}/g, (_, name) => shown(values[name]));
}
