package java.lang;

public class Object {
    protected native Object clone() throws CloneNotSupportedException;

    public boolean equals(Object other) { return this == other; }

    protected void finalize() throws Throwable {}

    public final native Class<?> getClass();
    public native int hashCode();
    public final native void notify();
    public final native void notifyAll();

    public String toString() { return getClass().getName() + '@' + Integer.toHexString(hashCode()); }

    public final void wait() throws InterruptedException { wait(0, 0); }

    public final void wait(long millis) throws InterruptedException { wait(millis, 0); }

    public final native void wait(long millis, int nanos) throws InterruptedException;
}
