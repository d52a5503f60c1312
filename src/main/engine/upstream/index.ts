// Temporary: importers are moving to ./peer/index.ts.
export { createUpstream } from './peer/index.ts'
