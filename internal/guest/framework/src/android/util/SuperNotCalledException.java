package android.util;

public final class SuperNotCalledException extends AndroidRuntimeException {
    public SuperNotCalledException(String message) {
        super(message);
    }
}
