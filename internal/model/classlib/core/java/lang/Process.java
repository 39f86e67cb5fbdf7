package java.lang;

import java.io.InputStream;
import java.io.OutputStream;

public abstract class Process {
    public abstract InputStream getInputStream();
    public abstract InputStream getErrorStream();
    public abstract OutputStream getOutputStream();
    public abstract int waitFor() throws InterruptedException;
    public abstract int exitValue();
    public abstract void destroy();
}
