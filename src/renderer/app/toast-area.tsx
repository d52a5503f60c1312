import { CloseButton } from '@mantine/core'
import { IconAlertCircle, IconCircleCheck } from '@tabler/icons-react'
import { type ReactNode, useEffect } from 'react'
import { useLocation } from 'wouter'
import { useStore } from 'zustand'
import { useFilters } from '../services/route.ts'
import { dismissToast, toasts } from '../services/toast.ts'
import classes from './app.module.css'

/** Toasts sit in the sidebar's free space, where they neither cover a control nor move one. */
export function ToastArea(): ReactNode {
  const { error, done } = useStore(toasts)
  const [path] = useLocation()
  const [{ tab }] = useFilters()
  // oxlint-disable-next-line react/exhaustive-effect-dependencies -- it runs on leaving a screen or tab
  useEffect(() => () => dismissToast('error'), [path, tab])
  return (
    <div className={classes.toasts}>
      {done && (
        <div role="alert" className={classes.toast} data-tone="green">
          <header>
            <IconCircleCheck size={15} /> Done
          </header>
          <p tabIndex={0}>{done.message}</p>
        </div>
      )}
      {error && (
        <div role="alert" className={classes.toast} data-tone="red">
          <header>
            <IconAlertCircle size={15} /> That failed
            <CloseButton size="sm" aria-label="Dismiss" onClick={() => dismissToast('error')} />
          </header>
          <p tabIndex={0}>{error.message}</p>
        </div>
      )}
    </div>
  )
}
