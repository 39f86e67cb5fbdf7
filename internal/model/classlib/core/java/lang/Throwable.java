package java.lang;

import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

public class Throwable implements Serializable {
    private String detailMessage;
    private Throwable cause = this;
    private List<Throwable> suppressedExceptions;
    private StackTraceElement[] stackTrace;

    public Throwable() { fillInStackTrace(); }

    public Throwable(String message) {
        detailMessage = message;
        fillInStackTrace();
    }

    public Throwable(String message, Throwable cause) {
        this(message);
        this.cause = cause;
    }

    public Throwable(Throwable cause) { this(cause == null ? null : cause.toString(), cause); }

    private native void recordStack();
    private native StackTraceElement[] recordedStack();

    public Throwable fillInStackTrace() {
        stackTrace = null;
        recordStack();
        return this;
    }

    /** Returns text, and records it if the library chose its wording, so that the app cannot branch on it. */
    private native String trackWording(String text);

    public String getMessage() { return trackWording(detailMessage); }

    public String getLocalizedMessage() { return getMessage(); }

    public Throwable getCause() { return cause == this ? null : cause; }

    public Throwable initCause(Throwable cause) {
        if (this.cause != this) {
            throw new IllegalStateException("Cause already initialized");
        }
        if (cause == this) {
            throw new IllegalArgumentException("throwable == this");
        }
        this.cause = cause;
        return this;
    }

    public StackTraceElement[] getStackTrace() { return stackTrace == null ? recordedStack() : stackTrace.clone(); }

    public void setStackTrace(StackTraceElement[] trace) { stackTrace = trace.clone(); }

    public final void addSuppressed(Throwable other) {
        if (other == this) {
            throw new IllegalArgumentException("throwable == this");
        }
        if (other == null) {
            throw new NullPointerException("throwable == null");
        }
        if (suppressedExceptions == null) {
            suppressedExceptions = new ArrayList<>();
        }
        suppressedExceptions.add(other);
    }

    public final Throwable[] getSuppressed() {
        return suppressedExceptions == null ? new Throwable[0] : suppressedExceptions.toArray(new Throwable[0]);
    }

    public String toString() {
        String message = getLocalizedMessage();
        return message == null ? getClass().getName() : trackWording(getClass().getName() + ": " + message);
    }

    public void printStackTrace() { printStackTrace(System.err); }

    public void printStackTrace(PrintStream out) {
        out.print(describe(new StringBuilder(), "", new StackTraceElement[0]));
    }

    public void printStackTrace(PrintWriter out) {
        out.print(describe(new StringBuilder(), "", new StackTraceElement[0]));
    }

    private StringBuilder describe(StringBuilder out, String indent, StackTraceElement[] outer) {
        StackTraceElement[] trace = getStackTrace();
        int own = trace.length;
        for (int i = outer.length; own > 0 && i > 0 && trace[own - 1].equals(outer[i - 1]); i--) {
            own--;
        }
        out.append(toString()).append('\n');
        for (int i = 0; i < own; i++) {
            out.append(indent).append("\tat ").append(trace[i]).append('\n');
        }
        if (own < trace.length) {
            out.append(indent).append("\t... ").append(trace.length - own).append(" more\n");
        }
        for (Throwable other : getSuppressed()) {
            other.describe(out.append(indent).append("\tSuppressed: "), indent + "\t", trace);
        }
        Throwable reason = getCause();
        return reason == null ? out : reason.describe(out.append(indent).append("Caused by: "), indent, trace);
    }
}
