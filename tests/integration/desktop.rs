//! A private X server with rigscope's window on it: input through xdotool, and the log, title and pixels to observe.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::program::Folder;

/// Only a failing test waits this long.
const DEADLINE: Duration = Duration::from_secs(90);
const POLL: Duration = Duration::from_millis(50);
/// Without a frame for this long, the window counts as idle.
const QUIET: Duration = Duration::from_millis(1500);
/// Columns and rows of the screen that show the model and no panel.
const VIEWPORT: [Range<usize>; 2] = [320..940, 130..550];

/// Ends its process when dropped.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        if let Ok(None) = self.0.try_wait() {
            // Asked rather than killed, Xvfb removes its socket.
            let asked = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
            if !asked.is_ok_and(|status| status.success()) {
                _ = self.0.kill();
            }
            _ = self.0.wait();
        }
    }
}

/// One line of the log: `frame at 0.2500 s: [(ClipId(0), 0.75), (ClipId(1), 0.25)]`.
#[derive(Clone, Debug)]
pub struct Frame {
    pub position_s: f64,
    weights: Vec<(usize, f64)>,
}

impl Frame {
    fn parse(line: &str) -> Option<Self> {
        let (position, weights) = line.split_once("frame at ")?.1.split_once(" s: ")?;
        let weight = |text: &str| {
            let (clip, rest) = text.split_once("), ")?;
            Some((clip.parse().ok()?, rest.split_once(')')?.0.parse().ok()?))
        };
        let weights = weights.split("ClipId(").skip(1).map(weight).collect::<Option<_>>()?;
        Some(Self { position_s: position.parse().ok()?, weights })
    }

    pub fn weight(&self, clip: usize) -> f64 {
        self.weights.iter().filter(|it| it.0 == clip).map(|it| it.1).sum()
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Window {
    Titled(&'static str),
    FileDialog,
}

/// Fields drop in order: the window, then its server, which takes any dialog with it, then their files.
pub struct Desktop {
    app: Running,
    _server: Running,
    display: String,
    pub folder: Folder,
}

impl Desktop {
    /// `adjust` has the last word on rigscope's command.
    pub fn start(folder: Folder, arguments: &str, adjust: impl FnOnce(&mut Command)) -> Self {
        let mut server = Command::new("Xvfb");
        server.args("-displayfd 1 -screen 0 1280x720x24 -nolisten tcp -noreset -nocursor -fbdir".split(' '));
        server.arg(folder.path("")).stdout(Stdio::piped()).stderr(File::create(folder.path("server.log")).unwrap());
        let mut server = Running(server.spawn().expect("Xvfb is needed; scripts/test installs it"));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        assert!(!number.is_empty(), "Xvfb did not start: {:?}", fs::read_to_string(folder.path("server.log")));
        let display = format!(":{}", number.trim());

        let mut app = folder.command(arguments);
        app.env("DISPLAY", &display).env("RIGSCOPE_LOG", "rigscope=trace").env("WINIT_X11_SCALE_FACTOR", "1");
        // With no session bus there is no portal, so the dialog is zenity's, on this display.
        app.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").env("GDK_BACKEND", "x11").env("GSETTINGS_BACKEND", "memory");
        app.env("XDG_DATA_HOME", folder.path("data")).env_remove("XMODIFIERS").env_remove("GTK_IM_MODULE");
        app.env("XDG_CACHE_HOME", folder.path("cache"));
        app.stdin(Stdio::null()).stderr(File::create(folder.path("app.log")).unwrap());
        adjust(&mut app);
        Self { app: Running(app.spawn().unwrap()), _server: server, display, folder }
    }

    /// Ends rigscope with no chance to tidy up.
    pub fn kill(mut self) -> Folder {
        self.app.0.kill().unwrap();
        self.folder
    }

    /// Polls until there is an answer or the time is up. A panic in rigscope fails the test at once.
    pub fn within<T>(&self, limit: Duration, mut probe: impl FnMut() -> Option<T>) -> Option<T> {
        let started = Instant::now();
        loop {
            if let Some((_, panic)) = self.log().split_once("panicked at") {
                panic!("rigscope panicked at{panic}");
            }
            let answer = probe();
            if answer.is_some() || started.elapsed() > limit {
                return answer;
            }
            thread::sleep(POLL);
        }
    }

    #[track_caller]
    pub fn wait_for<T>(&self, what: &str, probe: impl FnMut() -> Option<T>) -> T {
        let Some(answer) = self.within(DEADLINE, probe) else {
            let log = self.log();
            let lines: Vec<&str> = log.lines().collect();
            panic!("gave up waiting for {what}; the log ends:\n{}", lines[lines.len().saturating_sub(20)..].join("\n"));
        };
        answer
    }

    #[track_caller]
    pub fn wait_until(&self, what: &str, mut holds: impl FnMut() -> bool) {
        self.wait_for(what, || holds().then_some(()));
    }

    /// Waits until drawing stops, and returns the last frame. A slow machine can only make this return sooner.
    #[track_caller]
    pub fn wait_until_idle(&self) -> Frame {
        self.wait_for("drawing to stop", || {
            let mut frames = self.frames();
            let more = self.within(QUIET, || (self.frames().len() > frames.len()).then_some(()));
            frames.pop().filter(|_| more.is_none())
        })
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.folder.path("app.log")).unwrap()).into_owned()
    }

    pub fn frames(&self) -> Vec<Frame> {
        self.frames_after("")
    }

    /// The frames since the log first had this text.
    pub fn frames_after(&self, text: &str) -> Vec<Frame> {
        let log = self.log();
        let lines = log.split_once(text).map_or("", |(_, rest)| rest).split_inclusive('\n');
        lines.filter(|line| line.ends_with('\n')).filter_map(Frame::parse).collect()
    }

    /// What it printed, if it succeeded.
    fn xdotool<'a>(&self, arguments: impl IntoIterator<Item = &'a str>) -> Option<String> {
        let output = Command::new("xdotool").args(arguments).env("DISPLAY", &self.display).output();
        let output = output.expect("xdotool is needed; scripts/test installs it");
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// An xdotool command line, such as `key space`.
    #[track_caller]
    pub fn send(&self, line: &str) {
        assert!(self.xdotool(line.split(' ')).is_some(), "`xdotool {line}` failed");
    }

    #[track_caller]
    pub fn type_path(&self, name: &str) {
        assert!(self.xdotool(["type", self.folder.path(name).to_str().unwrap()]).is_some(), "typing failed");
    }

    /// The id of such a window, if one is visible.
    pub fn find(&self, window: Window) -> Option<String> {
        let (key, value) = match window {
            Window::Titled(title) => ("--name", title),
            Window::FileDialog => ("--class", "zenity"),
        };
        let found = self.xdotool(["search", "--onlyvisible", key, &format!("^{value}$")])?;
        found.lines().next().map(str::to_owned)
    }

    /// Waits for a window and gives it the keyboard, as a window manager would.
    #[track_caller]
    pub fn focus(&self, window: Window) {
        self.wait_for(&format!("the window {window:?}"), || self.xdotool(["windowfocus", &self.find(window)?]));
    }

    /// The column, row and colour of each pixel of [`VIEWPORT`], from the XWD file that is Xvfb's frame buffer.
    pub fn pixels(&self) -> Vec<([usize; 2], [u8; 3])> {
        let dump = fs::read(self.folder.path("Xvfb_screen0")).unwrap();
        let field = |index: usize| u32::from_be_bytes(dump.as_chunks().0[index]) as usize;
        let (header_bytes, row_bytes, colormap_entries) = (field(0), field(12), field(19));
        let screen = &dump[header_bytes + 12 * colormap_entries..];
        let [columns, rows] = VIEWPORT;
        let pixel = |x: usize, y: usize| {
            let bgr = &screen[y * row_bytes + 4 * x..];
            ([x, y], [bgr[2], bgr[1], bgr[0]])
        };
        rows.flat_map(|y| columns.clone().map(move |x| pixel(x, y))).collect()
    }
}
