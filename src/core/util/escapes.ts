// In options, a backslash escapes the separator that follows it. Before any other character it is
// literal, so that Windows paths need no escaping.
const SEPARATOR_PATTERN = /[\\,/=:+()-]/g;
const ESCAPED_PATTERN = /\\([\\,/=:+()-])/g;

/** Splits at each separator that is not escaped. The parts keep their escapes. */
export function splitEscaped(text: string, separator: string): string[] {
  const parts: string[] = [];
  let start = 0;
  for (let index = 0; index < text.length; index++) {
    if (text[index] === '\\') index++;
    else if (text[index] === separator) {
      parts.push(text.slice(start, index));
      start = index + 1;
    }
  }
  return [...parts, text.slice(start)];
}

export function splitOnce(text: string, separator: string): [string, string | undefined] {
  const [head, ...rest] = splitEscaped(text, separator);
  return [head, rest.length > 0 ? rest.join(separator) : undefined];
}

export function unescapeSeparators(text: string): string {
  return text.replace(ESCAPED_PATTERN, '$1');
}

export function escapeSeparators(name: string): string {
  return name.replace(SEPARATOR_PATTERN, '\\$&');
}

/** Escapes an option value. Other separators are unambiguous in a value, so paths stay readable. */
export function escapeValue(value: string): string {
  return value.replace(/[\\,+()]/g, '\\$&');
}
