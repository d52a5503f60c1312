// Loaded before an app: prints a line once its page has painted what PAINTED_SELECTOR names.
const { app } = require('electron')

const WAIT = `new Promise((painted) => {
  const look = () => document.querySelector(${JSON.stringify(process.env.PAINTED_SELECTOR)})
    ? requestAnimationFrame(painted)
    : requestAnimationFrame(look)
  look()
})`

app.once('web-contents-created', (_, contents) => {
  contents.once('dom-ready', async () => {
    await contents.mainFrame.executeJavaScript(WAIT)
    console.log('painted')
    app.quit()
  })
})
