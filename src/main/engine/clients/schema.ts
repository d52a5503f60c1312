export const CLIENTS_SCHEMA = ''
