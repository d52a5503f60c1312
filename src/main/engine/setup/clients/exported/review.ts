import type { ExportedConnection } from '../../../../../shared/contract/backup.ts'
import type { Approvals } from '../../../tenant/catalog/approvals.ts'
import type { ApprovedHashes } from '../../../tenant/catalog/imported-approvals.ts'
import type { SourceRecord } from '../../../tenant/sources/source.ts'

/** Where *review changes* stood in the folder that an export came from. */
export interface ExportedReview {
  withheld?: string[] | undefined
  approved?: ApprovedHashes | undefined
}

export function reviewOf(connection: ExportedConnection): ExportedReview {
  const { awaiting_review: withheld, approved: tools, approved_items: items } = connection
  return { withheld, approved: tools && { tools, items } }
}

export function startReview(
  approvals: Approvals,
  source: SourceRecord,
  { withheld = [], approved }: ExportedReview,
): void {
  if (withheld.length > 0) approvals.withhold(source, withheld)
  if (approved) approvals.startFrom(source, approved)
}
