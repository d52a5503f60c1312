export const ANALYTICS_SCHEMA = ''
