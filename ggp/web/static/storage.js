// The browser's storage, which may be turned off. A game survives a reload without it, as its address names it.

/** `area` is "localStorage" or "sessionStorage". */
export function stored(area, key) {
  try {
    return JSON.parse(window[area].getItem(key)) ?? undefined;
  } catch {
    return undefined;
  }
}

export function store(area, key, value) {
  try {
    window[area].setItem(key, JSON.stringify(value));
  } catch {
    // Nothing depends on it.
  }
}
