package java.lang;

import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import patchproof.builtin.Host;

/** A child runs to its end when it is started, unless it stops itself. */
final class ChildProcess extends Process {
    private static final int STOPPED = -1, KILLED = 9;
    private final InputStream output;
    private int status;
    /** The guest merges the two outputs. Only a command that fails writes to standard error. */
    private final boolean isOutputAmbiguous;

    ChildProcess(String[] command, String[] environment, boolean redirectsErrorStream) throws IOException {
        byte[] bytes = run(command, environment);
        output = new Output(bytes);
        isOutputAmbiguous = !redirectsErrorStream && status != 0 && bytes.length > 0;
    }

    /** Sets status and returns the output. */
    private native byte[] run(String[] command, String[] environment) throws IOException;

    public InputStream getInputStream() { return output; }

    public InputStream getErrorStream() { return new Output(new byte[0]); }

    public OutputStream getOutputStream() {
        return new OutputStream() {
            public void write(int b) { throw Host.lacks("the standard input of a child process"); }
        };
    }

    public synchronized int waitFor() throws InterruptedException {
        while (status == STOPPED) {
            wait();
        }
        return status;
    }

    public int exitValue() {
        if (status == STOPPED) {
            throw new IllegalThreadStateException("Process has not yet terminated");
        }
        return status;
    }

    public synchronized void destroy() {
        if (status == STOPPED) {
            status = KILLED;
        }
        notifyAll();
    }

    private final class Output extends FilterInputStream {
        Output(byte[] bytes) { super(new ByteArrayInputStream(bytes)); }

        public int read() throws IOException { return awaitEnd(in.read()); }

        public int read(byte[] into, int offset, int count) throws IOException {
            return awaitEnd(in.read(into, offset, count));
        }

        private int awaitEnd(int result) throws IOException {
            if (isOutputAmbiguous) {
                throw Host.lacks("the separate outputs of a child process that has failed");
            }
            try {
                if (result < 0) {
                    waitFor();
                }
                return result;
            } catch (InterruptedException e) {
                throw new InterruptedIOException();
            }
        }
    }
}
