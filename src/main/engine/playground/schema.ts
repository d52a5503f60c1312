export const PLAYGROUND_SCHEMA = ''
