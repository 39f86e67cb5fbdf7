package android.test;

/** The one class of the shared library android.test.runner that the guest has. */
public class AssertionFailedError extends Error {
    public AssertionFailedError() {}

    public AssertionFailedError(String errorMessage) {
        super(errorMessage);
    }
}
