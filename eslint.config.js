import js from '@eslint/js';
import prettier from 'eslint-config-prettier';
import vue from 'eslint-plugin-vue';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';
import { vocabularyRule } from './scripts/vocabulary-rule.js';

const electron = {
  group: ['electron'],
  message: 'Only src/main/desktop and its entry import Electron.',
};
const node = { group: ['node:*'], message: 'Only src/main uses Node.' };
const renderer = { group: ['**/renderer/**'], message: 'Nothing imports the renderer.' };
const main = { group: ['@main/**', '**/main/**'], message: 'Core does not depend on main.' };
const mainValues = { ...main, allowTypeImports: true, message: 'Take only types from main.' };

const forbid = (files, ...patterns) => ({
  files,
  rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] },
});

export default defineConfig(
  // A build keeps its compiled settings beside them for a moment.
  { ignores: ['out', 'dist', 'electron.vite.config.*.mjs'] },
  js.configs.recommended,
  ts.configs.strict,
  vue.configs['flat/recommended'],
  {
    files: ['**/*.vue'],
    languageOptions: { parserOptions: { parser: ts.parser } },
    // The type checker already knows every global.
    rules: { 'no-undef': 'off', 'vue/no-v-html': 'error' },
  },
  {
    files: ['src/**/*.{ts,vue}', 'bench/**/*.ts'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      eqeqeq: 'error',
    },
  },
  {
    files: ['tests/**/*.ts'],
    languageOptions: { parserOptions: { project: './tsconfig.json' } },
    rules: {
      '@typescript-eslint/no-non-null-assertion': 'off',
      // An assertion in a promise that is not awaited cannot fail its test.
      '@typescript-eslint/no-floating-promises': ['error', { ignoreVoid: false }],
      '@typescript-eslint/no-misused-promises': 'error',
    },
  },
  {
    files: ['{src,tests,bench}/**/*.{ts,vue}'],
    plugins: { offdiag: { rules: { vocabulary: vocabularyRule } } },
    rules: { 'offdiag/vocabulary': 'error' },
  },
  forbid(['src/core/**'], electron, node, renderer, main),
  forbid(['src/main/**'], electron, renderer),
  forbid(['src/main/desktop/**', 'src/main/entries/desktop.ts'], renderer),
  forbid(['src/renderer/**'], electron, node, mainValues),
  prettier,
);
