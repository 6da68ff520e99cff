// A value in browser storage. Where the browser forbids storage, it lasts as long as the page.

export function stored(area, name) {
  const attempt = (action) => {
    try {
      return action(window[area]);
    } catch {
      return null;
    }
  };
  let value = attempt((storage) => storage.getItem(name)) ?? "";
  return {
    get: () => value,
    set(next) {
      value = next;
      attempt((storage) => (next ? storage.setItem(name, next) : storage.removeItem(name)));
    },
  };
}
