package libcore.io;

import patchproof.Api;

@Api(to = 20)
public final class ErrnoException extends Exception {
    ErrnoException(String message) { super(message); }
}
