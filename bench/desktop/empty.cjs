const { app, BrowserWindow } = require('electron')

app.setPath('userData', `${process.env.TOOLWATCH_HOME}/empty-window`)
app.once('ready', () => {
  void new BrowserWindow({ width: 1280, height: 820 }).loadURL('data:text/html,<h1>Empty</h1>')
})
