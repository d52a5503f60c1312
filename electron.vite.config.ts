import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'

/** Bundling strips the libraries' notices, which their licences ask us to pass on. */
export const LICENSES = { fileName: 'THIRD-PARTY-LICENSES.md' }

export default defineConfig({
  main: {
    build: {
      outDir: 'dist/main',
      target: 'node22',
      minify: true,
      license: LICENSES,
      // src/main/paths.ts relies on every chunk being two folders below the package.
      rolldownOptions: { output: { chunkFileNames: '[name]-[hash].js', minify: true } },
    },
  },
  preload: {
    // A sandboxed preload cannot be an ES module.
    build: { outDir: 'dist/preload', rolldownOptions: { output: { format: 'cjs' } } },
  },
  renderer: {
    plugins: [react()],
    build: {
      outDir: 'dist/renderer',
      // Browsers load this output too, as the dashboard.
      target: 'es2023',
      cssTarget: ['chrome123', 'firefox128', 'safari17.5'],
      minify: true,
      license: LICENSES,
      chunkSizeWarningLimit: 1000,
    },
  },
})
