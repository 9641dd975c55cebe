// A game's players, setup and parameters as the query of an address, so that Back, a reload and a link all keep them.
// An uploaded setup goes after the #, which is not sent to the server and so may be long.
const LISTS = ["players", "include"];
const WORDS = ["setup", "preset", "seed"];

export function formInAddress(game) {
  const [query, hash] = [location.search, location.hash.slice(1)].map((text) => new URLSearchParams(text));
  const set = Object.fromEntries([...query].filter(([key]) => key.startsWith("set.")).map(([key, value]) => [key.slice(4), value]));
  const form = { game, players: [], set };
  for (const key of LISTS) if (query.has(key)) form[key] = query.get(key).split(",").filter(Boolean);
  for (const key of WORDS) if (query.get(key)) form[key] = query.get(key);
  return hash.has("upload") ? { ...form, upload: hash.get("upload"), upload_name: hash.get("name") ?? "setup.toml" } : form;
}

/** `more` is whatever else the screen keeps in its query. */
export function addressOf(screen, form, more = {}) {
  const entries = [
    ...LISTS.map((key) => [key, form[key]?.join(",")]),
    ...WORDS.map((key) => [key, form[key] || null]),
    ...Object.entries(form.set).map(([name, value]) => [`set.${name}`, value]),
    ...Object.entries(more),
  ];
  const query = `${new URLSearchParams(entries.filter(([, value]) => value != null))}`.replaceAll("%2C", ",");
  const hash = form.upload == null ? "" : `#${new URLSearchParams({ name: form.upload_name, upload: form.upload })}`;
  return `/${screen}/${encodeURIComponent(form.game)}${query && `?${query}`}${hash}`;
}
