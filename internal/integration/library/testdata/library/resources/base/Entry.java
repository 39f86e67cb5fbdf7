package app;

import android.content.Context;
import android.content.res.Resources;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import patchproof.probe.ProbeApplication;

public class Entry {
    public static String run() throws Exception {
        Context context = ProbeApplication.context;
        Resources resources = context.getResources();
        String absent;
        try {
            absent = context.getString(R.string.greeting + 100);
        } catch (Resources.NotFoundException e) {
            absent = "missing";
        }
        return Version.getName() + " " + context.getString(R.string.greeting, "Ann")
                + "/" + resources.getQuantityString(R.plurals.items, 1, 1)
                + "/" + resources.getQuantityString(R.plurals.items, 3, 3)
                + "/" + Arrays.toString(resources.getStringArray(R.array.names))
                + "/" + resources.getInteger(R.integer.limit) + "/" + resources.getBoolean(R.bool.enabled)
                + "/" + new BufferedReader(new InputStreamReader(resources.openRawResource(R.raw.note))).readLine()
                + "/" + absent;
    }
}
