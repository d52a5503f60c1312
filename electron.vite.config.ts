import react from '@vitejs/plugin-react'
import { defineConfig } from 'electron-vite'

export default defineConfig({
  main: {
    build: {
      outDir: 'dist/main',
      target: 'node22',
      minify: true,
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
      chunkSizeWarningLimit: 1000,
    },
  },
})
