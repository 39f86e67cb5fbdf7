package patchproof.loader;

import android.app.ActivityManager;
import android.content.Context;
import android.os.Process;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The app's running processes. */
final class Processes {
    private Processes() {}

    static String getOwnPid() {
        return Integer.toString(Process.myPid());
    }

    /** Returns the pids in decimal, including that of the calling process. */
    static Set<String> listPids(Context context) {
        Set<String> pids = new HashSet<String>();
        pids.add(getOwnPid());
        ActivityManager manager = (ActivityManager) context.getSystemService(Context.ACTIVITY_SERVICE);
        List<ActivityManager.RunningAppProcessInfo> processes = manager.getRunningAppProcesses();
        for (int i = 0; processes != null && i < processes.size(); i++) {
            if (processes.get(i).processName.startsWith(context.getPackageName())) {
                pids.add(Integer.toString(processes.get(i).pid));
            }
        }
        return pids;
    }
}
