import { InputError } from '../../util/errors';
import { escapeSeparators, unescapeSeparators } from '../../util/escapes';
import { formatNameList } from '../../util/text';

const METHODS = ['ovr', 'ovo', 'sum', 'code', 'tree'] as const;
const MAX_DEPTH = 200;

export type ReductionMethod = (typeof METHODS)[number];

/** A parsed class tree: a class name, or branches and the reduction that selects one. */
export type ClassTreeSpec = string | { method: ReductionMethod; branches: ClassTreeSpec[] };

/**
 * Parses `((4,7),(5,6))` or `ovr(a,ovo(b,c,d))`. Parentheses without a name mean `ovr`.
 *
 * @throws InputError for invalid syntax or a repeated class name.
 */
export function parseClassTree(text: string): ClassTreeSpec {
  // Names and delimiters alternate, so each delimiter has a possibly empty name on both sides.
  const tokens = [''];
  for (const [character] of text.matchAll(/\\.|./gs)) {
    if (['(', ',', ')'].includes(character)) tokens.push(character, '');
    else tokens[tokens.length - 1] += character;
  }
  let position = 0;
  const readToken = (): string => tokens[position++]?.trim() ?? '';
  const throwSyntaxError = (reason: string): never => {
    throw new InputError(
      `The tree "${text}" cannot be read: ${reason}. Write it like ((a,b),(c,d)) or ` +
        'ovr(a,ovo(b,c,d)), with a backslash before a bracket or comma that is part of a name.',
    );
  };

  function readList(depth: number, closingDelimiter: string): ClassTreeSpec[] {
    if (depth > MAX_DEPTH) throwSyntaxError(`it is over ${MAX_DEPTH} levels deep`);
    const branches: ClassTreeSpec[] = [];
    let delimiter = ',';
    while (delimiter === ',') {
      branches.push(readBranch(depth));
      delimiter = readToken();
    }
    return delimiter === closingDelimiter
      ? branches
      : throwSyntaxError('its brackets do not match');
  }

  function readBranch(depth: number): ClassTreeSpec {
    const name = readToken();
    if (tokens[position] !== '(')
      return name ? unescapeSeparators(name) : throwSyntaxError('a class name is missing');
    const method = METHODS.find((candidate) => candidate === (name.toLowerCase() || 'ovr'));
    if (!method)
      return throwSyntaxError(`"${name}" is none of the strategies ${formatNameList(METHODS)}`);
    position++;
    const branches = readList(depth + 1, ')');
    const unexpectedToken = readToken();
    return unexpectedToken
      ? throwSyntaxError(`a comma is missing before "${unexpectedToken}"`)
      : { method, branches };
  }

  const branches = readList(0, '');
  const treeSpec: ClassTreeSpec = branches.length === 1 ? branches[0] : { method: 'ovr', branches };
  const seenNames = new Set<string>();
  for (const name of listClassNames(treeSpec)) {
    if (seenNames.has(name)) throwSyntaxError(`it names "${name}" twice`);
    seenNames.add(name);
  }
  return treeSpec;
}

export function listClassNames(treeSpec: ClassTreeSpec): string[] {
  return typeof treeSpec === 'string' ? [treeSpec] : treeSpec.branches.flatMap(listClassNames);
}

/** Formats `treeSpec` as text that `parseClassTree` accepts. */
export function formatClassTree(treeSpec: ClassTreeSpec): string {
  if (typeof treeSpec === 'string') return escapeSeparators(treeSpec);
  const method = treeSpec.method === 'ovr' && treeSpec.branches.length === 2 ? '' : treeSpec.method;
  return `${method}(${treeSpec.branches.map(formatClassTree).join(',')})`;
}
