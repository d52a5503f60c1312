import { useWindowEvent } from '@mantine/hooks'
import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import { createStore, type StoreApi, useStore } from 'zustand'
import type { OpenedFile, TestResult } from '../../../shared/contract/test-files.ts'
import { messageOf } from '../../../shared/errors.ts'
import { engineQuery } from '../../services/engine.ts'
import { useKept } from '../../services/kept.ts'
import { routeTo } from '../../services/route.ts'
import { type Services, useServices } from '../../services/services.ts'

/** What the window knows of one file's runs. It outlives the screen, in memory only. */
export interface FileRuns {
  /** By the test's place in the file. */
  results: ReadonlyMap<number, TestResult>
  /** The tests still to run. The first is running. */
  queue: readonly number[]
  runId?: string
  error?: string
  variables: Record<string, string>
}

type Store = StoreApi<Record<string, FileRuns>>

const NONE: FileRuns = { results: new Map(), queue: [], variables: {} }

export function testsRoute(file: string): string {
  return routeTo('/tests', { file })
}

function useRunStore(): Store {
  return useKept('test runs', () => createStore<Record<string, FileRuns>>(() => ({})))
}

export function useFileRuns(file: string): FileRuns {
  return useStore(useRunStore(), (all) => all[file] ?? NONE)
}

/** The file is edited elsewhere, so it is read again whenever the user comes back. */
export function useOpenedFile(file: string): UseQueryResult<OpenedFile> {
  const options = engineQuery(useServices().invoke, 'tests.open', { file }, [])
  const query = useQuery({ ...options, refetchOnMount: 'always' })
  useWindowEvent('focus', () => void query.refetch())
  return query
}

class Runner {
  readonly #services: Services
  readonly #store: Store

  constructor(services: Services, store: Store) {
    this.#services = services
    this.#store = store
  }

  setVariable(file: string, name: string, value: string): void {
    this.#change(file, { variables: { ...this.#of(file).variables, [name]: value } })
  }

  /** Whether each variable that a test needs is set, or has been typed. */
  canRun({ file, tests }: OpenedFile, test: number): boolean {
    const { variables } = this.#of(file)
    return tests[test]?.missing_variables.every((name) => variables[name]) ?? false
  }

  /** Reads the file as it is now, for every view of it. */
  read(file: string): Promise<OpenedFile> {
    const { invoke, queries } = this.#services
    return queries.query({ ...engineQuery(invoke, 'tests.open', { file }, []), staleTime: 0 })
  }

  /** Runs every test, or only one. A server other than the one shown is refused. */
  async run({ file, servers_digest }: OpenedFile, only?: number): Promise<void> {
    if (this.#of(file).runId) return
    const runId = crypto.randomUUID()
    const isCurrent = (): boolean => this.#of(file).runId === runId
    this.#change(file, { runId, error: undefined })
    try {
      const { tests } = await this.read(file)
      const queue = [...tests.keys()].filter((at) => at === (only ?? at))
      const kept = [...this.#of(file).results].filter(([at]) => !queue.includes(at))
      if (isCurrent()) this.#change(file, { queue, results: new Map(kept) })
      for (const test of queue) {
        if (!isCurrent()) return
        const { variables } = this.#of(file)
        const input = { file, test, servers_digest, variables, run_id: runId }
        const result = await this.#services.invoke('tests.run', input)
        const { results, queue: left } = this.#of(file)
        if (!isCurrent()) return
        this.#change(file, { results: new Map(results).set(test, result), queue: left.slice(1) })
      }
    } catch (error) {
      if (isCurrent()) this.#change(file, { error: messageOf(error) })
    } finally {
      if (isCurrent()) this.#change(file, { runId: undefined, queue: [] })
      await this.refreshRecent()
    }
  }

  async stop(file: string): Promise<void> {
    const { runId } = this.#of(file)
    this.#change(file, { runId: undefined, queue: [] })
    if (runId) await this.#services.invoke('tests.cancel', { run_id: runId })
  }

  refreshRecent(): Promise<void> {
    return this.#services.queries.invalidateQueries({ queryKey: ['tests.recent'] })
  }

  #of(file: string): FileRuns {
    return this.#store.getState()[file] ?? NONE
  }

  #change(file: string, change: Partial<FileRuns>): void {
    this.#store.setState({ [file]: { ...this.#of(file), ...change } })
  }
}

export function useRunner(): Runner {
  return new Runner(useServices(), useRunStore())
}
