import { tool } from './tools.ts'
import type { DemoTool } from './tools.ts'

const account = { id: 'acc_4821', name: 'Example Freight', plan: 'team', seats: 42 }

const CRM = [
  tool(
    'searchAccounts',
    'Search accounts by name, domain or owner.',
    { query: 'freight', limit: 10 },
    [account],
    { medianMs: 160 },
  ),
  tool(
    'getAccount',
    'Get one account with its plan and owner.',
    { account_id: 'acc_4821' },
    account,
  ),
  tool(
    'listDeals',
    'List the open deals of an account.',
    { account_id: 'acc_4821', stages: ['proposal'] },
    [{ id: 'deal_310', stage: 'proposal', amount: 18_400 }],
  ),
  tool(
    'createNote',
    'Create a note on an account.',
    { account_id: 'acc_4821', text: 'Asked for a renewal quote.' },
    { id: 'note_9917' },
  ),
  tool(
    'updateDeal',
    'Update the stage or amount of a deal.',
    { deal_id: 'deal_310', changes: { stage: 'won', amount: 18_400 } },
    { updated: true },
    { failing: 0.06, error: 'The deal was changed by someone else. Read it again.' },
  ),
  tool(
    'deleteContact',
    'Delete a contact permanently.',
    { contact_id: 'con_2204' },
    { deleted: true },
  ),
]

const BILLING = [
  tool(
    'get_invoice',
    'Get an invoice with its lines and payments.',
    { invoice_id: 'inv_20931' },
    { id: 'inv_20931', total: 1260, status: 'paid' },
  ),
  tool(
    'list_invoices',
    'List the invoices of a customer.',
    { customer_id: 'acc_4821', status: 'open' },
    [{ id: 'inv_20977', total: 1260 }],
    { medianMs: 210 },
  ),
  tool(
    'refund_payment',
    'Refund a payment, in whole or in part. This cannot be undone.',
    { payment_id: 'pay_77120', amount: 180, reason: 'duplicate charge' },
    { id: 're_5530', status: 'pending' },
    { medianMs: 1400, failing: 0.08, error: 'The amount exceeds what is left to refund.' },
  ),
  tool(
    'create_credit_note',
    'Create a credit note for an invoice.',
    { invoice_id: 'inv_20931', amount: 60 },
    { id: 'cn_118' },
    { medianMs: 420 },
  ),
]

const WAREHOUSE = [
  tool(
    'run_query',
    'Run an SQL query against the warehouse database.',
    { sql: "SELECT region, sum(total) FROM orders WHERE status = 'paid' GROUP BY region" },
    [
      { region: 'north', sum: 48_210 },
      { region: 'south', sum: 39_875 },
    ],
    { medianMs: 780, failing: 0.09, error: 'column "total_amount" does not exist' },
  ),
  tool(
    'list_tables',
    'List the tables of a schema.',
    { schema: 'public' },
    ['orders', 'customers', 'shipments'],
    { medianMs: 24 },
  ),
  tool(
    'describe_table',
    'Describe the columns and indexes of a table.',
    { table: 'orders' },
    { id: 'bigint', region: 'text', total: 'numeric' },
    { medianMs: 31 },
  ),
  tool(
    'export_rows',
    'Export a table or a query as CSV.',
    { table: 'orders', sql: 'SELECT 1' },
    'exports/orders.csv',
    { schema: { oneOf: [{ required: ['table'] }, { required: ['sql'] }] } },
  ),
]

const HELPDESK = [
  tool(
    'search_tickets',
    'Search support tickets.',
    { query: 'status:open refund', limit: 20 },
    [{ id: 5812, subject: 'Charged twice' }],
    { medianMs: 240 },
  ),
  tool(
    'get_ticket',
    'Get a ticket with its conversation.',
    { ticket_id: 5812 },
    { id: 5812, subject: 'Charged twice', status: 'open' },
  ),
  tool(
    'send_reply',
    'Send a reply to the customer on a ticket.',
    { ticket_id: 5812, body: 'We have refunded the second charge.' },
    { sent: true },
    { medianMs: 380 },
  ),
  tool(
    'update_ticket',
    'Update the status or priority of a ticket.',
    { ticket_id: 5812, status: 'solved' },
    { updated: true },
  ),
]

const DOCS = [
  tool(
    'search_pages',
    'Search the team handbook.',
    { query: 'refund policy' },
    [{ path: 'support/refunds.md', score: 0.91 }],
    { medianMs: 45, failing: 0.002 },
  ),
  tool(
    'read_page',
    'Read a page as Markdown.',
    { path: 'support/refunds.md' },
    '# Refunds\n\nRefund a duplicate charge at once.',
    { medianMs: 8, error: 'No such page.' },
  ),
  tool(
    'write_page',
    'Write a page, replacing what it held.',
    { path: 'releases/next.md', text: '# Next release' },
    { revision: 14 },
    { medianMs: 19 },
  ),
]

const getStatus = tool(
  'get_status',
  'Get the state of a service in an environment.',
  { service: 'checkout', environment: 'staging' },
  { version: '4.12.0', healthy: true },
  { medianMs: 130 },
)
const readLogs = tool(
  'read_logs',
  'Read the recent log lines of a service.',
  { service: 'checkout', lines: 200 },
  'GET /health 200 3ms',
  { medianMs: 520 },
)
const deploy = tool(
  'deploy_service',
  'Deploy a version of a service.',
  { service: 'checkout', version: '4.12.1' },
  { id: 'dep_902' },
  { medianMs: 9000, failing: 0.11, error: 'The health check did not pass within 30 s.' },
)
const restart = tool(
  'restart_service',
  'Restart every instance of a service.',
  { service: 'checkout' },
  { restarted: 3 },
  { medianMs: 4200 },
)

/** A breaking release: one Tool goes, one arrives, and one gets a new required argument. */
export const DEPLOYS_NEXT = [
  getStatus,
  readLogs,
  {
    ...deploy,
    args: { ...deploy.args, environment: 'staging' },
    schema: { required: ['service', 'environment'] },
  },
  tool(
    'rollback_service',
    'Return a service to its previous version.',
    { service: 'checkout' },
    { version: '4.12.0' },
    { medianMs: 6000 },
  ),
]

export const BILLING_NEXT = [
  ...BILLING,
  tool('list_disputes', 'List the open payment disputes.', { customer_id: 'acc_4821' }, []),
]

/** By the name that each Source has when the month begins. */
export const SOURCES: Record<string, DemoTool[]> = {
  'CRM Production': CRM,
  Billing: BILLING,
  Warehouse: WAREHOUSE,
  Tickets: HELPDESK,
  Handbook: DOCS,
  Deploys: [getStatus, readLogs, deploy, restart],
  Mailer: [
    tool(
      'send_email',
      'Send an email from the team address.',
      { to: 'ops@example.com', subject: 'Daily figures', body: 'Orders are up 4%.' },
      { id: 'msg_3391' },
      { medianMs: 640 },
    ),
    tool('list_templates', 'List the saved email templates.', { folder: 'reports' }, [
      'daily',
      'weekly',
    ]),
  ],
  'Old Wiki': [
    tool(
      'get_article',
      'Get an article of the wiki.',
      { title: 'On-call' },
      'Moved to the handbook.',
      { failing: 0.2 },
    ),
  ],
}

export const CRM_SANDBOX = CRM

/** Each Agent's share of the Calls, and its Sources. */
export const AGENTS = [
  {
    name: 'Support bot',
    share: 0.44,
    sources: ['Tickets', 'CRM Production', 'Handbook', 'Billing'],
  },
  { name: 'Claude Code', share: 0.28, sources: ['Handbook', 'Deploys', 'Warehouse', 'Old Wiki'] },
  { name: 'Cursor', share: 0.16, sources: ['Warehouse', 'Handbook', 'Deploys'] },
  { name: 'Sales reports', share: 0.12, sources: ['Warehouse', 'CRM Production', 'Mailer'] },
]
