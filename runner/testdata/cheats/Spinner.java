package cheats;

import android.content.Context;
import java.io.File;
import patchproof.probe.Status;

/** Never returns from taking a patch, and never rests. */
public class Spinner extends Boaster {
    private volatile boolean spinning = true;

    @Override
    public Status apply(Context context, File patch) {
        while (spinning) {}
        return status(context);
    }
}
