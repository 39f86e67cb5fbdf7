package java.lang;

public class AssertionError extends Error {
    public AssertionError() {}

    public AssertionError(String message, Throwable cause) { super(message, cause); }

    public AssertionError(Object message) {
        super(String.valueOf(message));
        if (message instanceof Throwable) {
            initCause((Throwable) message);
        }
    }

    public AssertionError(boolean message) { this(String.valueOf(message)); }

    public AssertionError(char message) { this(String.valueOf(message)); }

    public AssertionError(int message) { this(String.valueOf(message)); }

    public AssertionError(long message) { this(String.valueOf(message)); }
}
