/** Printed once the window exists, so that the CLI can detect that Electron started. */
export const WINDOW_OPENED_MESSAGE = 'Offdiag is open in its own window.';
