package lab;

import android.app.Service;
import android.content.ComponentName;
import android.content.Intent;
import android.content.ServiceConnection;
import android.net.Uri;
import android.os.Handler;
import android.os.IBinder;
import android.os.Message;
import android.os.Messenger;
import android.os.Parcel;
import android.os.RemoteException;
import android.util.Log;

/** Binds Server and calls it. The extra "op" selects what follows the reply. */
public class Client extends Service implements ServiceConnection, Handler.Callback {
    private String operation;
    private IBinder server;

    @Override
    public int onStartCommand(Intent intent, int flags, int startId) {
        operation = intent.getStringExtra("op");
        Log.i("lab", "client started");
        bindService(new Intent(this, Server.class), this, BIND_AUTO_CREATE);
        return START_NOT_STICKY;
    }

    @Override
    public void onServiceConnected(ComponentName name, IBinder binder) {
        server = binder;
        callServer(Server.DOUBLE);
    }

    private void callServer(int code) {
        Parcel data = Parcel.obtain();
        Parcel reply = Parcel.obtain();
        data.writeLong(-3000000000L);
        data.writeString("a\tb");
        data.writeStrongBinder(new Messenger(new Handler(this)).getBinder());
        try {
            server.transact(code, data, reply, 0);
            Log.i("lab", "reply " + reply.readLong());
        } catch (RemoteException e) {
            Log.i("lab", "transact threw " + e);
        }
    }

    @Override
    public boolean handleMessage(Message message) {
        Log.i("lab", "message " + message.getData().getString("text"));
        if (operation.equals("unbind")) {
            unbindService(this);
        } else if (operation.equals("exit-server")) {
            callServer(Server.EXIT);
        } else {
            getContentResolver().getType(Uri.parse("content://settings/system"));
        }
        return true;
    }

    @Override
    public void onServiceDisconnected(ComponentName name) {
        Log.i("lab", "disconnected from " + name.getClassName());
    }

    @Override
    public IBinder onBind(Intent intent) {
        return null;
    }
}
