import { engineAtHome } from '../clients/support.ts'

/** An engine at a home of its own, with `exported()`, `preview(file)` and `apply(file)`. */
export function user(overrides = {}) {
  return withApply(engineAtHome(overrides))
}

export function withApply({ engine, userHome }) {
  const from = (file, options) => ({ text: JSON.stringify(file, null, 2), ...options })
  const preview = (file, options) => engine.invoke('apply.preview', from(file, options))
  return {
    engine,
    userHome,
    preview,
    run: (file, { digest }, options) =>
      engine.invoke('apply.run', from(file, { digest, ...options })),
    async apply(file, options) {
      const { digest } = await preview(file, options)
      return engine.invoke('apply.run', from(file, { digest, ...options }))
    },
    exported: async () => JSON.parse(JSON.stringify(await engine.invoke('backup.export'))),
    add: (name, target, options) =>
      engine.invoke('sources.add', { name, target, wait: false, ...options }),
    /** The target as it would be used, or the reason why it cannot be. */
    filled(name) {
      const { sources, targets } = engine.services()
      const { id, target } = sources.find(name)
      return targets.fill(id, target).catch((error) => error.message)
    },
  }
}

export const fileOf = (connections, agents = [], rules = []) => ({
  toolwatch_export: 2,
  connections,
  agents,
  rules,
})

export const command = (name, target = {}, options = {}) => ({
  name,
  target: { type: 'stdio', command: name, ...target },
  ...options,
})

/** Nothing connects to these: the engine of `user()` checks nothing by itself. */
export const url = (host, target = {}) => ({
  type: 'http',
  url: `https://${host}.invalid/mcp`,
  ...target,
})

export const bearer = (token) => ({ auth: { mode: 'bearer', token } })

export const outline = ({ changes }) =>
  changes.map(({ action, kind, name }) => `${action} ${kind} ${name}`)
