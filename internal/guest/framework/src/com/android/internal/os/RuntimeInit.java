package com.android.internal.os;

import android.app.ActivityThread;
import android.util.Log;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import patchproof.guest.Channel;

/** Sets up what every app process has: the crash handler, and standard streams that go to the log. */
public final class RuntimeInit implements Thread.UncaughtExceptionHandler {
    private static Throwable logged;

    private RuntimeInit() {}

    public static void commonInit() {
        Thread.setDefaultUncaughtExceptionHandler(new RuntimeInit());
        if (Channel.api >= Channel.OREO) {
            installPreHandler();
        }
        System.setOut(new PrintStream(new LogStream(Log.INFO, "System.out")));
        System.setErr(new PrintStream(new LogStream(Log.WARN, "System.err")));
    }

    /** Logs the crash of any thread, whatever handler the app has set. */
    private static void installPreHandler() {
        Thread.UncaughtExceptionHandler logger = new Thread.UncaughtExceptionHandler() {
            @Override
            public void uncaughtException(Thread thread, Throwable e) {
                log(thread, e);
            }
        };
        try {
            Thread.class.getMethod("setUncaughtExceptionPreHandler", Thread.UncaughtExceptionHandler.class)
                    .invoke(null, logger);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("the runtime has no uncaught exception pre-handler", e);
        }
    }

    /** Ends the main thread as the runtime would after an uncaught exception. */
    public static void crash(Throwable e) {
        Thread thread = Thread.currentThread();
        try {
            if (Channel.api >= Channel.OREO) {
                // From Android 8 a pre-handler logs the crash, whatever handler the app has set.
                log(thread, e);
            }
            thread.getUncaughtExceptionHandler().uncaughtException(thread, e);
        } catch (Throwable handlerFailed) {
            log(thread, e);
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    @Override
    public void uncaughtException(Thread thread, Throwable e) {
        try {
            log(thread, e);
        } finally {
            android.os.Process.killProcess(Channel.pid);
        }
    }

    private static void log(Thread thread, Throwable e) {
        if (e != logged) {
            logged = e;
            Log.e("AndroidRuntime", "FATAL EXCEPTION: " + thread.getName()
                    + "\nProcess: " + ActivityThread.currentProcessName() + ", PID: " + Channel.pid, e);
        }
    }

    private static final class LogStream extends OutputStream {
        private final int priority;
        private final String tag;
        private ByteArrayOutputStream line;

        LogStream(int priority, String tag) {
            this.priority = priority;
            this.tag = tag;
        }

        @Override
        public synchronized void write(int b) {
            if (line == null) {
                line = new ByteArrayOutputStream();
            }
            if (b == '\n') {
                Log.println(priority, tag, line.toString());
                line = null;
            } else {
                line.write(b);
            }
        }
    }
}
