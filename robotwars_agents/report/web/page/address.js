// The part of the address after the #, which keeps the reader's place.

export const hashOf = (values) =>
  `#${new URLSearchParams(Object.entries(values).filter(([, value]) => value !== null && value !== ""))}`;

export const address = {
  known: location.hash,
  read: () => new URLSearchParams(location.hash.slice(1)),

  write(values) {
    clearTimeout(this.timer);
    if (location.hash !== this.known) return; // The address has changed, and its hashchange event has not fired yet.
    history.replaceState(null, "", hashOf(values));
    [this.last, this.known] = [Date.now(), location.hash];
  },

  // Browsers limit how often the address may change, so a playing match writes it now and then.
  writeSoon(values) {
    clearTimeout(this.timer);
    if (Date.now() - (this.last ?? 0) > 300) this.write(values);
    else this.timer = setTimeout(() => this.write(values), 150);
  },
};

addEventListener("hashchange", () => {
  clearTimeout(address.timer);
  address.known = location.hash;
});
