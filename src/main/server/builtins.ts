/**
 * An `import` of a built-in module reads each of its lazy members. For node:http that loads Node's
 * own undici, and for the others their streams, watchers and Web Crypto: time that every command
 * would spend at its start, and memory that the engine would keep.
 */
export const http = process.getBuiltinModule('node:http')
export const crypto = process.getBuiltinModule('node:crypto')
export const fs = process.getBuiltinModule('node:fs')
