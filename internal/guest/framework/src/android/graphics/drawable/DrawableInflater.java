package android.graphics.drawable;

import patchproof.Api;

/** The type of a field of Resources that patch loaders read. It is never instantiated. */
@Api(from = 24)
public final class DrawableInflater {
    private DrawableInflater() {}
}
