import { basename } from 'node:path';

/** Words that no declared name or file name may contain, with their standard terms. */
const REPLACEMENT_BY_WORD = new Map(
  Object.entries({
    alike: 'similar, uniform',
    catalogue: 'catalog',
    centre: 'center',
    chance: 'probability, pValue',
    colour: 'color',
    draft: 'temporary',
    eventually: 'waitUntil',
    fewest: 'min',
    figure: 'metric',
    folder: 'directory',
    grey: 'gray',
    least: 'min',
    milliseconds: 'ms',
    most: 'max',
    neighbour: 'neighbor',
    outside: 'external',
    place: 'index, position, path, route',
    recipe: 'runConfig',
    remark: 'annotation',
    remember: 'save, cache',
    rival: 'alternative',
    share: 'fraction',
    stamp: 'versionHash',
    usual: 'default',
    wanted: 'expected, requested',
    whole: 'integer, atomic, full',
  }),
);

const NAME_PATTERNS = [
  [/^at$/, 'index, offset, createdAt'],
  [/^(own|known|given|held|chosen|found)$/, 'the name of the value'],
  [/[a-z]Of$|[a-z]For$/, 'a verb and a noun, or a plural for a table'],
  [/_A_[A-Z]|_AT_ONCE$/, '_PER_, _BATCH_SIZE'],
];

function findReplacement(name) {
  for (const word of name.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/)) {
    const lowercase = word.toLowerCase();
    const replacement =
      REPLACEMENT_BY_WORD.get(lowercase) ?? REPLACEMENT_BY_WORD.get(lowercase.replace(/s$/, ''));
    if (replacement) return replacement;
  }
  return NAME_PATTERNS.find(([pattern]) => pattern.test(name))?.[1];
}

/** An ESLint rule for the commonest breaches of the vocabulary rule in CONTRIBUTING.md. */
export const vocabularyRule = {
  meta: { messages: { rename: 'Rename "{{name}}". Use: {{replacement}}.' } },
  create(context) {
    const checkName = (node, name) => {
      const replacement = name && findReplacement(name);
      if (replacement) context.report({ node, messageId: 'rename', data: { name, replacement } });
    };
    return {
      'TSPropertySignature, TSMethodSignature, PropertyDefinition, MethodDefinition': ({ key }) =>
        checkName(key, key.name),
      Program(node) {
        checkName(node, basename(context.filename).replace(/\..*/, ''));
        for (const { variables } of context.sourceCode.scopeManager.scopes) {
          for (const { name, defs } of variables) {
            if (defs[0] && defs[0].type !== 'ImportBinding') checkName(defs[0].name, name);
          }
        }
      },
    };
  },
};
