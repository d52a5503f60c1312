import type { CheckSummary, Failure } from '../../../../shared/contract/checks.ts'
import type { Target } from '../../../../shared/contract/target.ts'
import type { ContractName } from '../../../../shared/domain.ts'
import { messageOf } from '../../../../shared/errors.ts'
import { timestamp } from '../../../../shared/time.ts'
import type { Clock } from '../../base/clock.ts'
import { mapInSlices } from '../../base/pacing.ts'
import type { Masker } from '../../base/secrets/masker.ts'
import type { JudgingContext } from '../../tenant/compatibility/verdict.ts'
import { CheckFailure, type ListedTool, type Listing } from '../../upstream/types.ts'

export function judgingContext(
  contract: ContractName,
  target: Target | null,
  listing: Listing,
): JudgingContext {
  return { contract, transport: target?.type ?? 'http', protocolVersion: listing.protocolVersion }
}

/** Some servers print their own credential into a description, which would be stored and offered. */
export function withoutCredentials(
  tools: ListedTool[],
  masker: Pick<Masker, 'maskCredentials'>,
): Promise<ListedTool[]> {
  return mapInSlices(tools, (tool) => ({
    name: tool.name,
    json: masker.maskCredentials(tool.json),
  }))
}

export function failureOf(error: unknown, mask: (text: string) => string): Failure {
  const { stage, message, next_step, fix }: Failure =
    error instanceof CheckFailure
      ? error.failure
      : {
          stage: 'protocol',
          message: `Toolwatch could not finish the Check: ${messageOf(error)}`,
          next_step: 'Check again. If it keeps failing, the log has the details.',
        }
  // A URL that had to be masked would no longer work as a fix.
  const usable = fix && (fix.action !== 'use_url' || mask(fix.url) === fix.url)
  return { stage, message: mask(message), next_step: mask(next_step), ...(usable && { fix }) }
}

/** Times one Check and puts its end into words, with every secret masked. */
export class CheckReport {
  /** Set as soon as the server has listed, so that a later failure still says who it was. */
  listing: Listing | undefined
  readonly #clock: Clock
  readonly #mask: (text: string) => string
  readonly #started: number

  constructor(clock: Clock, mask: (text: string) => string) {
    this.#clock = clock
    this.#mask = mask
    this.#started = clock.elapsed()
  }

  succeeded(toolCount: number): CheckSummary {
    const { listing } = this
    const masked = (text: string | null): string | null => text && this.#mask(text)
    return {
      ok: true,
      finished_at: timestamp(this.#clock.now()),
      duration_ms: Math.round(this.#clock.elapsed() - this.#started),
      protocol_version: listing?.protocolVersion ?? null,
      server: listing
        ? {
            ...listing.server,
            name: masked(listing.server.name),
            version: masked(listing.server.version),
          }
        : null,
      tool_count: toolCount,
      warnings: listing?.warnings.map(this.#mask) ?? [],
      failure: null,
    }
  }

  failed(error: unknown): CheckSummary {
    return { ...this.succeeded(0), ok: false, failure: failureOf(error, this.#mask) }
  }
}
