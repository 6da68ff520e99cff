// Asks before the page is left with work that exists nowhere else.

const checks = [];

/** `isUnsaved` is called when the reader tries to leave. */
export const protect = (isUnsaved) => checks.push(isUnsaved);

addEventListener("beforeunload", (event) => checks.some((isUnsaved) => isUnsaved()) && event.preventDefault());
