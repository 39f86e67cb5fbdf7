package android.system;

import patchproof.Api;

@Api(from = 21)
public final class ErrnoException extends Exception {
    ErrnoException(String message) { super(message); }
}
