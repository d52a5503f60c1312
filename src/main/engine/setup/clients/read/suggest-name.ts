import type { Target } from '../../../../../shared/contract/target.ts'

const RUNNER =
  /^(npx|bunx|pnpx|pnpm|npm|yarn|uvx?|pipx|node|bun|deno|tsx|python[\d.]*|py|cmd|docker|podman|java|go|dotnet|run|dlx|exec|tool|\/c)$/i
const TAKES_VALUE = /^(-e|--env|--env-file|-v|--mount|--name|--network|--from|--with|--python)$/
const FILLER = /^(mcp|server|index|main|app|dist|build|src|bin|cli|api|www|modelcontextprotocol)$/i

function telling(parts: string[]): string | undefined {
  return parts
    .map((part) => part.split(/[-_]/).filter((word) => word !== '' && !FILLER.test(word)))
    .findLast((words) => words.length > 0)
    ?.join('-')
}

function fromHost(url: string): string | undefined {
  const host = URL.parse(url)?.hostname ?? ''
  if (/^(localhost|[\d.]+|\[.*\])$/.test(host)) return 'local'
  const labels = host.split('.')
  return telling(labels.length > 1 ? labels.slice(0, -1).filter((it) => it.length > 2) : labels)
}

function fromCommand(words: string[]): string | undefined {
  const program = words.find(
    (word, at) =>
      !word.startsWith('-') &&
      !TAKES_VALUE.test(words[at - 1] ?? '') &&
      !RUNNER.test(word.replace(/^.{2,}[\\/]/, '').replace(/\.(exe|cmd)$/i, '')),
  )
  const path = (program ?? '').replace(/(?<=\w)[@:][\w.^~-]+$/, '').replace(/\.\w{1,3}$/, '')
  return telling(path.split(/[\\/@]/).filter((part) => /^[\p{L}\p{N}][^$:=]*$/u.test(part)))
}

/** `npx -y @modelcontextprotocol/server-memory` suggests "memory"; `mcp.linear.app`, "linear". */
export function suggestName(target: Target): string {
  const name =
    target.type === 'http' ? fromHost(target.url) : fromCommand([target.command, ...target.args])
  return name ?? 'server'
}
