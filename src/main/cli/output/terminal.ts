import type { Progress } from '@core/util/progress';
import { formatCount, formatPercent } from '@core/util/text';
import { formatTable, type Table } from './table';

const CLEAR_LINE = '\r\x1b[K';

/** Creates a progress line on stderr. It writes nothing unless stderr is a TTY. */
export function createProgressLine(): { report(progress: Progress): void; clear(): void } {
  const { stderr } = process;
  let step = '';
  return {
    report({ step: nextStep = step, fraction }) {
      if (!stderr.isTTY || (nextStep === step && fraction === undefined)) return;
      step = nextStep;
      const percentText = fraction === undefined ? '' : ` ${formatPercent(fraction, 0)}`;
      stderr.write(CLEAR_LINE + `${step}…${percentText}`.slice(0, stderr.columns - 1));
    },
    clear() {
      if (stderr.isTTY) stderr.write(CLEAR_LINE);
    },
  };
}

type JsonValue = string | number | boolean | null | undefined | readonly JsonValue[] | JsonObject;

/**
 * Public output. Build it from object literals that name every key, and never from an internal
 * object, whose properties may be renamed. Keys whose value is undefined are omitted.
 */
export interface JsonObject {
  [key: string]: JsonValue;
}

export type TextBlock = string | Table;

/** A command's result, as JSON and as text. */
export interface Output {
  json: JsonObject;
  lines(): TextBlock[];
}

export async function printOutput(output: Output, asJson: boolean | undefined): Promise<void> {
  const lines = asJson
    ? [JSON.stringify(output.json)]
    : (await Promise.all(output.lines().map(formatBlock))).flat();
  process.stdout.write(`${lines.join('\n')}\n`);
}

async function formatBlock(block: TextBlock): Promise<string[]> {
  if (typeof block === 'string') return [replaceControlCharacters(block)];
  return formatTable({
    ...block,
    rows: block.rows.map((row) => row.map(replaceControlCharacters)),
  });
}

/** Prevents escape-sequence injection through names that come from users' files. */
function replaceControlCharacters(text: string): string {
  return text.replace(/\p{Cc}/gu, '\uFFFD');
}

/** Returns the footer of a truncated list, or no lines if `omittedCount` is not positive. */
export function formatOmittedCount(omittedCount: number): string[] {
  return omittedCount > 0 ? [`… and ${formatCount(omittedCount)} more; --json lists all`] : [];
}
