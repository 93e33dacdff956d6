import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['.venv/', 'build/', 'dist/', 'runs/'] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.audioWorklet } },
    rules: { eqeqeq: ['error', 'smart'], 'no-var': 'error', 'prefer-const': 'error' },
  },
];
