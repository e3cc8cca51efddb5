import { InputError } from '../../util/errors';
import { decodeText } from '../../formats/decode-text';

/**
 * Reads ordered class names from text with one name per line, or from JSON: a list, a map between
 * names and indices in either direction, or a Hugging Face config with `id2label`.
 */
export function readClassList(bytes: Uint8Array): string[] {
  const text = decodeText(bytes).trim();
  const names = /^[[{]/.test(text)
    ? parseJsonClassNames(text)
    : text.split(/\r\n|\r|\n/).filter((line) => line.trim());
  if (names.length < 2)
    throw new InputError('it names fewer than two classes; put one on each line');
  const trimmedNames = names.map((name) => name.trim().normalize());
  // As in "0,tench" or "0: tench".
  const isNumbered = trimmedNames.every((name, index) =>
    new RegExp(`^${index}[,:;\\s]+\\S`).test(name),
  );
  return isNumbered ? trimmedNames.map((name) => name.replace(/^\d+[,:;\s]+/, '')) : trimmedNames;
}

function parseJsonClassNames(text: string): string[] {
  const json = parseJson(text) as { id2label?: object };
  const entries = Object.entries(json.id2label ?? json);
  const isKeyedByName =
    !Array.isArray(json) && entries.every(([, value]) => typeof value === 'number');
  const indexedNames = entries
    .map(([key, value]) =>
      isKeyedByName
        ? { index: Number(value), name: key }
        : { index: Number(key), name: String(value) },
    )
    .sort((a, b) => a.index - b.index);
  if (indexedNames.some(({ index }, position) => index !== position)) {
    throw new InputError('its classes are not numbered 0, 1, 2 and so on');
  }
  return indexedNames.map(({ name }) => name);
}

export function parseJson(text: string, sourceName: string = 'it'): unknown {
  try {
    return JSON.parse(text);
  } catch {
    // Python writes NaN and Infinity bare, which is not JSON.
    const nonFiniteLiteral = /[[:,]\s*(NaN|-?Infinity)\s*[,\]}]/.exec(text)?.[1];
    throw new InputError(
      nonFiniteLiteral
        ? `${sourceName} has ${nonFiniteLiteral} where a number is needed`
        : `${sourceName} is not valid JSON`,
    );
  }
}
