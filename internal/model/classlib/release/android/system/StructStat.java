package android.system;

import patchproof.Api;

@Api(from = 21)
public final class StructStat {
    public final int st_mode;

    StructStat(int mode) { st_mode = mode; }
}
