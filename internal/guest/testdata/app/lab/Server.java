package lab;

import android.app.Service;
import android.content.Intent;
import android.os.Binder;
import android.os.IBinder;
import android.os.Message;
import android.os.Messenger;
import android.os.Parcel;
import android.os.Process;
import android.os.RemoteException;
import android.util.Log;

/** A bound service in the process :patch. */
public class Server extends Service {
    static final int DOUBLE = 1, EXIT = 2;

    @Override
    public IBinder onBind(Intent intent) {
        return new Binder() {
            @Override
            protected boolean onTransact(int code, Parcel data, Parcel reply, int flags) throws RemoteException {
                if (code == EXIT) {
                    Process.killProcess(Process.myPid());
                }
                reply.writeLong(2 * data.readLong());
                Message message = Message.obtain();
                message.getData().putString("text", data.readString());
                new Messenger(data.readStrongBinder()).send(message);
                return true;
            }
        };
    }

    @Override
    public void onDestroy() {
        Log.i("lab", "server destroyed");
    }
}
