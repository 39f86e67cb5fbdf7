package patchproof.loader;

import java.io.IOException;

/** A patch is malformed, unsigned, altered, or built for another base. Unlike an I/O error, this is permanent. */
final class InvalidPatchException extends IOException {
    private static final long serialVersionUID = 1;

    InvalidPatchException(String reason) {
        super(reason);
    }
}
