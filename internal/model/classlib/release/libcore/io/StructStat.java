package libcore.io;

import patchproof.Api;

@Api(to = 20)
public final class StructStat {
    public final int st_mode;

    StructStat(int mode) { st_mode = mode; }
}
