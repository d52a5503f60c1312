import { expect, test } from '@playwright/test'
import { appServer, officialAppServer } from '../support/app-server/index.ts'
import { stdioServer } from '../support/mcp-server/index.ts'
import { ourApp, PLACES, runTool, shownApp, startSite } from './support/apps.ts'

let place, page, declared, undeclared

const panel = () => page.getByRole('region', { name: 'App' })
const entry = (text) => panel().getByRole('listitem').filter({ hasText: text })
const button = (name) => panel().getByRole('button', { name, exact: true })
const add = async (name, target) => (await place.invoke('sources.add', { name, target })).source_id
const request = (app, ...message) => app.evaluate((all) => window.request(...all), message)
const notify = (app, ...message) => app.evaluate((all) => window.notify(...all), message)

async function recorded() {
  const { calls } = await place.invoke('calls.list', {})
  return calls
    .map((call) => `${call.source_name} ${call.native_tool_name ?? call.kind} ${call.outcome}`)
    .toSorted()
}

function startIn(start) {
  test.beforeEach(async () => {
    undeclared = await startSite()
    declared = await startSite(undeclared.url)
    place = await start()
    page = place.page
  })
  test.afterEach(async () => {
    declared.close()
    undeclared.close()
    await place.close()
  })
}

for (const [name, start] of Object.entries(PLACES)) {
  test.describe(`in ${name}`, () => {
    startIn(start)

    test('three official Apps render and call their Tools', async () => {
      const names = ['basic-vanillajs', 'basic-react', 'system-monitor']
      const [vanilla, react, monitor] = await Promise.all(
        names.map((each) => add(each, officialAppServer(each))),
      )
      const app = shownApp(page)
      for (const source of [vanilla, react]) {
        await runTool(page, source, 'get-time')
        const time = app.getByText(/^\d{4}-\d\d-\d\dT/)
        const first = await time.textContent()
        await app.getByRole('button', { name: 'Get Server Time' }).click()
        await expect(time).not.toHaveText(first)
        await expect(entry('get-time')).toContainText('Succeeded')
        await app.getByRole('button', { name: 'Send Message' }).click()
        await expect(entry('Message')).toContainText('This is message text')
        await expect(panel()).not.toContainText('problem')
      }
      await runTool(page, monitor, 'get-system-info')
      await expect(entry('poll-system-stats').last()).toContainText('Succeeded')
      await expect(app.locator('#memory-percent')).toHaveText(/\d%/)
      const calls = await recorded()
      expect(calls).toContain('system-monitor poll-system-stats succeeded')
      expect(calls.filter((call) => call.endsWith('get-time succeeded'))).toHaveLength(4)
    })

    test('an App reaches what it declared, and nothing else', async () => {
      const own = new URL((await place.invoke('system.status', {})).mcp_url).origin
      const { url, port } = declared
      const csp = {
        connectDomains: [
          url,
          `http://*.ours.localhost:${port}`,
          url.replace('http', 'ws'),
          own,
          `${url} ${undeclared.url}`,
          '*',
        ],
        resourceDomains: [url, `${url}; form-action ${undeclared.url}`],
        frameDomains: [url, 'toolwatch://app'],
      }
      await add('Other', { type: 'stdio', ...stdioServer() })
      const other = await place.invoke('calls.run', { source: 'Other', tool: 'echo' })
      await runTool(page, await add('Ours', appServer({ csp })), 'show')
      const app = await ourApp(page)
      await expect(entry(/^Policy/)).toHaveCount(5)

      for (const tool of ['echo', other.model_tool_name, 'for_model'])
        expect(await request(app, 'tools/call', { name: tool })).toHaveProperty('error')
      expect(await request(app, 'sources.list', {})).toMatchObject({ error: { code: -32_601 } })
      await request(app, 'tools/call', { name: 'save' })
      await expect
        .poll(recorded)
        .toEqual([
          'Other echo succeeded',
          'Ours resource succeeded',
          'Ours save succeeded',
          'Ours show succeeded',
        ])

      // The App shares its origin with the proxy, so whatever holds for it must hold there too.
      const proxy = app.parentFrame()
      expect(await app.evaluate(() => parent.origin === origin)).toBe(true)
      for (const frame of [app, proxy]) {
        const seen = await frame.evaluate(() => ({
          globals: [typeof require, typeof process, typeof toolwatch],
          top: ['document', 'toolwatch', 'sessionStorage'].map((member) => {
            try {
              return typeof top[member]
            } catch (error) {
              return error.name
            }
          }),
        }))
        expect(seen).toEqual({
          globals: ['undefined', 'undefined', 'undefined'],
          top: ['SecurityError', 'SecurityError', 'SecurityError'],
        })
      }

      const use = (site, frame = app) =>
        frame.evaluate(async (base) => {
          const append = (tag, fields) =>
            document.body.appendChild(Object.assign(document.createElement(tag), fields))
          append('img', { src: `${base}/image` })
          append('script', { src: `${base}/script` })
          // The proxy takes a blocked frame for the App's leaving.
          if (parent !== top) append('iframe', { src: `${base}/frame` })
          append('link', { rel: 'preconnect', href: base })
          navigator.sendBeacon(`${base}/beacon`)
          window.socket = new WebSocket(`${base.replace('http', 'ws')}/socket`)
          const text = (path) =>
            fetch(base + path).then(
              (reply) => reply.text(),
              () => 'blocked',
            )
          return [await text('/fetch'), await text('/redirect')]
        }, site)
      expect(await use(undeclared.url)).toEqual(['blocked', 'blocked'])
      expect(await use(own)).toEqual(['blocked', 'blocked'])
      expect(await use(url)).toEqual(['Hello', 'blocked'])
      expect(await use(`http://api.ours.localhost:${port}`)).toEqual(['Hello', 'blocked'])
      await expect
        .poll(() => [...declared.paths].toSorted())
        .toEqual(['/beacon', '/fetch', '/frame', '/image', '/redirect', '/script', '/socket'])
      await expect(entry(`Blocked by img-src: ${undeclared.url}`)).toBeVisible()

      await app.evaluate((href) => {
        const append = (tag, fields) =>
          document.body.appendChild(Object.assign(document.createElement(tag), fields))
        open(href)
        append('a', { href, target: '_blank' }).click()
        append('a', { href, target: '_top' }).click()
        append('iframe', { name: 'inner' })
        append('form', { action: href, method: 'post', target: 'inner' }).submit()
      }, undeclared.url)

      expect(await app.evaluate(() => typeof RTCPeerConnection)).toBe('undefined')
      await proxy.evaluate(
        async (urls) => {
          const iceServers = [{ urls, username: 'a', credential: 'b' }]
          window.peer = new RTCPeerConnection({ iceServers, iceTransportPolicy: 'relay' })
          peer.createDataChannel('data')
          await peer.setLocalDescription()
        },
        [`turn:127.0.0.1:${undeclared.udpPort}`, `turn:127.0.0.1:${undeclared.port}?transport=tcp`],
      )
      await expect.poll(() => proxy.evaluate(() => peer.iceGatheringState)).toBe('complete')

      await app.evaluate((href) => {
        const link = document.body.appendChild(Object.assign(document.createElement('a'), { href }))
        link.dispatchEvent(new MouseEvent('click', { ctrlKey: true, metaKey: true }))
        location.href = href
      }, undeclared.url)
      await expect(panel()).toContainText(
        `tried to leave its page, and was stopped${undeclared.url}`,
      )

      await button('Reload').click()
      const outer = (await ourApp(page)).parentFrame()
      expect(await use(undeclared.url, outer)).toEqual(['blocked', 'blocked'])
      await outer.evaluate((href) => void (location.href = href), undeclared.url)
      await expect(panel()).toContainText('tried to leave its page')
      expect(await place.opened()).toEqual([])
      expect(undeclared.contacts).toBe(0)
    })
  })
}

test.describe('as a host', () => {
  startIn(PLACES['the window'])

  test('the Playground informs an App, answers it, and tells it before it goes', async () => {
    const source = await add('Ours', appServer())
    await runTool(page, source, 'show')
    let app = await ourApp(page)
    const context = () => app.evaluate(() => heard['ui/notifications/host-context-changed'])
    expect(await app.evaluate(() => [document.compatMode, host.hostContext, heard])).toMatchObject([
      'CSS1Compat',
      { theme: 'light', toolInfo: { tool: { name: 'show' } } },
      { 'ui/notifications/tool-input': { arguments: {} } },
    ])
    await page.emulateMedia({ colorScheme: 'dark' })
    await expect.poll(context).toMatchObject({ theme: 'dark' })
    await notify(app, 'ui/notifications/size-changed', { height: 123 })
    await expect(panel().locator('iframe')).toHaveCSS('height', '123px')

    expect(await request(app, 'resources/read', { uri: 'notes://today' })).toMatchObject({
      contents: [{ text: 'A note' }],
    })
    expect(await request(app, 'tools/call', { name: 'for_model' })).toHaveProperty('error')
    await expect(entry('for_model')).toContainText('visibility')
    await request(app, 'ui/update-model-context', { content: [{ type: 'text', text: '<b>3</b>' }] })
    await expect(entry('Context')).toContainText('<b>3</b>')

    expect(await request(app, 'ui/open-link', { url: 'other:thing' })).toEqual({ isError: true })
    for (const [answer, result] of [
      ['Decline', { isError: true }],
      ['Open in browser', {}],
    ]) {
      const asked = request(app, 'ui/open-link', { url: `${declared.url}/${answer[0]}` })
      await button(answer).click()
      expect(await asked).toEqual(result)
    }
    expect(await place.opened()).toEqual([`${declared.url}/O`])

    expect(await request(app, 'ui/request-display-mode', { mode: 'pip' })).toEqual({
      mode: 'inline',
    })
    await request(app, 'ui/request-display-mode', { mode: 'fullscreen' })
    await expect.poll(context).toMatchObject({ displayMode: 'fullscreen' })
    const confirmed = request(app, 'tools/call', { name: 'confirm' })
    await expect(button('Full screen')).toBeVisible()
    await page.getByRole('button', { name: 'Answer' }).click()
    await page.getByRole('button', { name: 'Decline' }).click()
    expect(await confirmed).toMatchObject({ content: [{ text: 'decline' }] })

    await app.evaluate(() => {
      document.querySelector('p').remove()
      location.reload()
    })
    app = await ourApp(page)

    await place.invoke('playground.restart', { source })
    await expect.poll(() => app.isDetached()).toBe(true)
    await ourApp(page)

    await page.getByRole('tab', { name: 'History' }).click()
    await page.getByRole('row', { name: 'Succeeded' }).click()
    await expect(page.locator('iframe')).toHaveCount(0)
    await page.getByRole('button', { name: 'Start the App' }).click()
    await ourApp(page)

    const saves = async () => (await recorded()).filter((call) => call.includes('save')).length
    const before = await saves()
    await runTool(page, source, 'gone')
    await expect(panel().getByRole('alert')).toContainText('No such resource')
    await expect.poll(saves).toBeGreaterThan(before)
    await expect(page.locator('iframe')).toHaveCount(0)

    await page.clock.install()
    await runTool(page, source, 'broken')
    await expect(entry('missing is not defined')).toBeVisible()
    await page.clock.fastForward(5000)
    await expect(panel()).toContainText('has not initialised')
  })
})
