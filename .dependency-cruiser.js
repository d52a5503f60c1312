/**
 * @param {string} name
 * @param {string} from
 * @param {string} allowed
 * @returns {import('dependency-cruiser').IForbiddenRuleType}
 */
function importsOnly(name, from, allowed) {
  return {
    name,
    severity: 'error',
    from: { path: `^src/${from}/` },
    to: { path: '^src/', pathNot: `^src/(${from}|${allowed}|mcp)[/.]` },
  }
}

/** From the bottom. A floor imports only from itself and from those below it. */
const FLOORS = ['base', 'upstream', 'tenant', 'live', 'insight', 'setup']

/** @type {import('dependency-cruiser').IForbiddenRuleType[]} */
const floorRules = FLOORS.map((floor, level) => ({
  name: `${floor}-imports-only-downwards`,
  severity: 'error',
  from: { path: `^src/main/engine/${floor}/` },
  to: {
    path: '^src/main/engine/',
    pathNot: `^src/main/engine/(${FLOORS.slice(0, level + 1).join('|')})/`,
  },
}))

/** @type {import('dependency-cruiser').IConfiguration} */
export default {
  forbidden: [
    ...floorRules,
    importsOnly('mcp-stands-alone', 'mcp', 'mcp'),
    importsOnly('shared-stands-alone', 'shared', 'shared'),
    importsOnly('renderer-uses-only-shared', 'renderer', 'shared'),
    importsOnly('preload-uses-only-shared', 'preload', 'shared'),
    importsOnly('sdk-uses-only-shared', 'sdk', 'shared'),
    importsOnly('example-server-uses-only-shared', 'example-server', 'shared'),
    importsOnly('engine-knows-no-adapter', 'main/engine', 'shared|installation'),
    importsOnly('server-uses-the-engine', 'main/server', 'shared|installation|main/engine'),
    importsOnly('cli-knows-no-desktop', 'cli', 'shared|installation|main/(engine|server)'),
    importsOnly('sandbox-knows-no-adapter', 'main/sandbox', 'shared|main/(engine|server)'),
    importsOnly('desktop-knows-no-cli', 'main/desktop', 'shared|installation|main/(engine|server)'),
    {
      name: 'electron-only-in-the-shell',
      severity: 'error',
      from: { pathNot: '^src/(main/(index\\.ts|desktop/)|preload/)' },
      to: { path: '^node_modules/electron/' },
    },
    {
      name: 'sandbox-library-only-in-its-supervisor',
      severity: 'error',
      from: { pathNot: '^src/main/sandbox/' },
      to: { path: '^(node_modules/@anthropic-ai/sandbox-runtime|src/main/sandbox)/' },
    },
    {
      name: 'no-node-in-the-browser',
      severity: 'error',
      from: { path: '^src/(mcp|shared|renderer|preload)/' },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'no-native-module-in-the-sdk',
      severity: 'error',
      from: { path: '^src/(sdk|shared)/' },
      to: { path: '^node_modules/(better-sqlite3|keytar)/' },
    },
    {
      name: 'no-cycle-at-run-time',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only', 'dynamic-import'] } },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'default'] },
  },
}
