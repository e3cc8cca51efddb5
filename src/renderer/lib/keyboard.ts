const EDITING_COMMANDS = new Map([
  ['Backspace', 'delete'],
  ['Mod+a', 'selectAll'],
]);

/** Returns the event's name in the notation of `Shortcut.keys`: `k`, `Space`, `Mod+Shift+z`. */
export function getShortcutName(event: KeyboardEvent): string {
  const keyName = event.key === ' ' ? 'Space' : event.key;
  // Shift is omitted for digits and symbols, since whether they need it depends on the layout.
  const hasShiftModifier = event.shiftKey && /^\p{L}/u.test(keyName);
  return [
    event.ctrlKey || event.metaKey ? 'Mod+' : '',
    event.altKey ? 'Alt+' : '',
    hasShiftModifier ? 'Shift+' : '',
    keyName.length === 1 ? keyName.toLowerCase() : keyName,
  ].join('');
}

/**
 * Checks whether `replayKeyEvent` can emulate `event`. It cannot emulate Tab or menu accelerators.
 */
export function canReplayKeyEvent(event: KeyboardEvent): boolean {
  const name = getShortcutName(event);
  return isCharacterKey(event) || EDITING_COMMANDS.has(name) || /^(Enter|Escape|Arrow)/.test(name);
}

/**
 * Dispatches a copy of `event` to the focused element. Synthetic events have no default action, so
 * clicks, form submission and text editing are emulated.
 */
export function replayKeyEvent(event: KeyboardEvent): void {
  const target = document.activeElement ?? document.body;
  if (!target.dispatchEvent(new KeyboardEvent('keydown', event))) return;
  const name = getShortcutName(event);
  const command = EDITING_COMMANDS.get(name);
  if (target instanceof HTMLButtonElement) {
    if (name === 'Enter' || name === 'Space') target.click();
  } else if (name === 'Enter') target.closest('form')?.requestSubmit();
  else if (command) document.execCommand(command);
  else if (isCharacterKey(event)) document.execCommand('insertText', false, event.key);
}

function isCharacterKey(event: KeyboardEvent): boolean {
  // Windows reports AltGr as Ctrl and Alt.
  return event.key.length === 1 && !event.metaKey && (!event.ctrlKey || event.altKey);
}
