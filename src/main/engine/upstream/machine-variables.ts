import type { Environment } from './types.ts'

/** How a Linux program finds the user's desktop. The keychain is on its bus. */
export const DESKTOP_VARIABLES = [
  'DBUS_SESSION_BUS_ADDRESS',
  'XDG_RUNTIME_DIR',
  'DISPLAY',
  'WAYLAND_DISPLAY',
  'XAUTHORITY',
]

/** What describes the user and the machine, rather than one window or project. */
const OF_THE_MACHINE = new RegExp(
  `^(?:${[
    'PATH|HOME|USER|LOGNAME|SHELL|TERM|TZ|TMPDIR|TMP|TEMP|LANG|LANGUAGE|LC_\\w+|XDG_\\w+',
    ...DESKTOP_VARIABLES,
    '(?:HTTPS?|NO)_PROXY|NODE_EXTRA_CA_CERTS|NODE_USE_SYSTEM_CA|SSL_CERT_(?:FILE|DIR)',
    'TOOLWATCH_PORT|OTEL_EXPORTER_OTLP_\\w+|NODE_COMPILE_CACHE|NIX_LD\\w*',
    'APPDATA|LOCALAPPDATA|COMSPEC|HOMEDRIVE|HOMEPATH|PATHEXT|PROCESSOR_\\w+|PROGRAM.+',
    'SYSTEMDRIVE|SYSTEMROOT|USERDOMAIN|USERNAME|USERPROFILE|WINDIR',
  ].join('|')})$`,
  'i',
)

/** What an engine has however it is started. It asks the login shell for the rest. */
export function machineVariables(env: Environment): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => OF_THE_MACHINE.test(name)))
}
