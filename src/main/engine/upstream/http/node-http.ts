// An `import` of node:http reads each of its lazy exports, which loads Node's own copy of undici
// and costs more than the rest of a Check.
export const { createServer, request, STATUS_CODES } = process.getBuiltinModule('node:http')
