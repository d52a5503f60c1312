import { build as buildElectron } from 'electron-vite'
import { build as buildVite } from 'vite'
import manifest from '../../package.json' with { type: 'json' }

/** Bundles src/NAME/index.ts for Node. Only the native modules stay outside the bundle. */
function bundle(name: string): Promise<unknown> {
  return buildVite({
    configFile: false,
    logLevel: 'warn',
    publicDir: false,
    ssr: { noExternal: true, external: Object.keys(manifest.dependencies) },
    build: {
      ssr: `src/${name}/index.ts`,
      outDir: `dist/${name}`,
      target: 'node22',
      minify: true,
      // src/main/paths.ts relies on every chunk being two folders below the package.
      rolldownOptions: { output: { chunkFileNames: '[name]-[hash].js', minify: true } },
    },
  })
}

const PARTS: Record<string, () => Promise<unknown>> = {
  cli: () => bundle('cli'),
  app: () => buildElectron({ logLevel: 'warn' }),
}

export default async function build(names: string[]): Promise<void> {
  const parts = (names.length > 0 ? names : Object.keys(PARTS)).map((name) => {
    const part = PARTS[name]
    if (!part) throw new Error(`Usage: npm run build -- [${Object.keys(PARTS).join('|')}]`)
    return part
  })
  for (const part of parts) await part()
  // Both the app and the command line offer the example server.
  await bundle('example-server')
}
